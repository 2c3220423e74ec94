package org.apache.spark.internal;

import java.util.Iterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function0;
import scala.StringContext;
import scala.collection.immutable.Seq;

public interface Logging {
    default Logger log() {
        return LoggerFactory.getLogger(getClass());
    }

    static void logInfo$(Logging self, Function0<String> message) {
        self.log().info(message.apply());
    }

    default void logInfo(Function0<String> message) {
        log().info(message.apply());
    }

    default void logInfo(LogEntry entry) {
        log().info(entry.message());
    }

    default void logDebug(Function0<String> message) {
        log().debug(message.apply());
    }

    default void logWarning(LogEntry entry) {
        log().warn(entry.message());
    }

    default void logWarning(Function0<String> message, Throwable failure) {
        log().warn(message.apply(), failure);
    }

    default MDC MDC(LogKey key, Object value) {
        return new MDC(key, value);
    }

    default LogStringContext LogStringContext(StringContext context) {
        return new LogStringContext(context);
    }

    record LogStringContext(StringContext context) {
        public MessageWithContext log(Seq<MDC> values) {
            Iterator<String> parts = context.parts().elements().iterator();
            StringBuilder text = new StringBuilder(parts.next().translateEscapes());
            for (MDC value : values.elements()) {
                text.append(value.value()).append(parts.next().translateEscapes());
            }
            return new MessageWithContext(text.toString());
        }
    }
}
