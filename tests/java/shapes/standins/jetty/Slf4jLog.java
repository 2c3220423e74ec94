package shaded.org.eclipse.jetty.util.log;

import org.slf4j.LoggerFactory;

public class Slf4jLog implements Logger {
    private final org.slf4j.Logger target;

    public Slf4jLog(String name) {
        target = LoggerFactory.getLogger(name);
    }

    @Override
    public void debug(String format, long value) {
        target.debug(format, value);
    }

    @Override
    public void info(String format, Object... values) {
        target.info(format, values);
    }

    @Override
    public void warn(String message, Throwable failure) {
        target.warn(message, failure);
    }
}
