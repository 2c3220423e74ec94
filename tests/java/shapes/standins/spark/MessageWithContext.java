package org.apache.spark.internal;

public record MessageWithContext(String message) {
    public MessageWithContext $plus(MessageWithContext other) {
        return new MessageWithContext(message + other.message);
    }
}
