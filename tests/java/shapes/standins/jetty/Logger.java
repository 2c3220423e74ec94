package shaded.org.eclipse.jetty.util.log;

public interface Logger {
    void debug(String format, long value);

    void info(String format, Object... values);

    void warn(String message, Throwable failure);
}
