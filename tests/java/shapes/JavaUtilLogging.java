package shapes;

import java.io.IOException;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;

/** java.util.logging, with its own names for levels and numbered placeholders. */
public class JavaUtilLogging {
    private static final Logger LOG = Logger.getLogger(JavaUtilLogging.class.getName());

    public static void main(String[] arguments) {
        Handler output = new StreamHandler(System.out, new OneLine());
        output.setLevel(Level.ALL);
        LOG.setLevel(Level.ALL);
        LOG.setUseParentHandlers(false);
        LOG.addHandler(output);

        named("users");
        withLevel("users", 12, new IOException("locked"));
        output.flush();
    }

    static void named(String table) {
        LOG.finest("Probing " + table); // TRACE Probing {table}
        LOG.fine("Scanning " + table); // DEBUG Scanning {table}
        LOG.info(() -> "Indexing " + table); // INFO Indexing {table}
        LOG.warning("No index on " + table); // WARN No index on {table}
        LOG.severe("Corrupt page in " + table); // ERROR Corrupt page in {table}
    }

    static void withLevel(String table, int rows, IOException failure) {
        LOG.log(Level.FINE, "Locking {0}", table); // DEBUG Locking {table}
        LOG.log(Level.INFO, "Copied {1} rows of {0}", new Object[] {table, rows}); // INFO Copied {rows} rows of {table}
        LOG.log(Level.SEVERE, "Cannot drop " + table, failure); // ERROR Cannot drop {table}
        LOG.logp(Level.WARNING, "Store", "vacuum", "Skipped {0}", table); // WARN Skipped {table}
    }

    private static final class OneLine extends Formatter {
        @Override
        public String format(LogRecord record) {
            return String.format("%1$tF %1$tT.%1$tL %2$s [%3$s] %4$s - %5$s%n", record.getMillis(),
                    record.getLevel(), Thread.currentThread().getName(), record.getLoggerName(),
                    formatMessage(record));
        }
    }
}
