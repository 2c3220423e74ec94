package org.apache.spark.internal;

import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.MessageFormatter;

public class SparkLogger {
    private final Logger target;

    public SparkLogger(Class<?> owner) {
        target = LoggerFactory.getLogger(owner);
    }

    public void debug(String format, Object value) {
        target.debug(format, value);
    }

    public void info(String format, MDC... values) {
        target.info(fill(format, values));
    }

    public void error(String format, Throwable failure, MDC... values) {
        target.error(fill(format, values), failure);
    }

    private static String fill(String format, MDC[] values) {
        Object[] plain = Arrays.stream(values).map(MDC::value).toArray();
        return MessageFormatter.arrayFormat(format, plain).getMessage();
    }
}
