package org.apache.spark.internal;

import scala.Function0;

public record LogEntry(Function0<MessageWithContext> source) {
    public String message() {
        return source.apply().message();
    }
}
