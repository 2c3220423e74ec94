package org.apache.spark.internal;

public record MDC(LogKey key, Object value) {
    public static MDC of(LogKey key, Object value) {
        return new MDC(key, value);
    }
}
