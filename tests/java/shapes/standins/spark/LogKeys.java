package org.apache.spark.internal;

public enum LogKeys implements LogKey {
    HOST,
    NUM_TASKS,
    TASK_ID
}
