package org.apache.spark.internal;

import scala.Function0;

public final class LogEntry$ {
    public static final LogEntry$ MODULE$ = new LogEntry$();

    public LogEntry from(Function0<MessageWithContext> source) {
        return new LogEntry(source);
    }
}
