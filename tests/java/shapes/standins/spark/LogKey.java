package org.apache.spark.internal;

public interface LogKey {
    String name();
}
