import java.io.IOException;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Sends everything that java.util.logging logs to a TruthLog. */
final class TruthHandler extends Handler {
    static final ThreadLocal<String> REQUEST = new ThreadLocal<>();

    private final TruthLog log = new TruthLog();

    private TruthHandler(Formatter formatter) throws IOException {
        setFormatter(formatter);
    }

    /** The level holds for one package, and the rest stay at INFO. */
    static Logger install(String packageName, Level level, Formatter formatter) throws IOException {
        LogManager.getLogManager().reset();
        Logger.getLogger("").addHandler(new TruthHandler(formatter));

        Logger logger = Logger.getLogger(packageName);
        logger.setLevel(level);
        return logger;
    }

    @Override
    public void publish(LogRecord record) {
        log.write(getFormatter().format(record), REQUEST.get());
    }

    @Override
    public void flush() {
        // TruthLog flushes each record.
    }

    @Override
    public void close() {
        // The files stay open for what is logged during shutdown.
    }
}
