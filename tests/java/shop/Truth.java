package shop;

import java.io.IOException;
import java.io.PrintStream;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.spi.LocationInfo;
import org.apache.log4j.spi.LoggingEvent;

/** Writes a node's log, and apart from it the true site and request of each line. */
final class Truth extends AppenderSkeleton {
    /** Requests with lower numbers only warm the nodes up, and are left out. */
    static final long FIRST_RECORDED = 10_001;

    private static final String LAYOUT = "%d{yyyy-MM-dd HH:mm:ss.SSS} %p [%t] %c - %m%n";
    private static final ThreadLocal<Long> REQUEST = new ThreadLocal<>();

    private final String node = System.getProperty("shop.node");
    private final PrintStream log = new PrintStream("logs/" + node + ".log");
    private final PrintStream truth = new PrintStream(node + ".truth");
    private int line;

    private Truth() throws IOException {
        setLayout(new PatternLayout(LAYOUT));
    }

    static void install() throws IOException {
        Logger.getRootLogger().setLevel(Level.DEBUG);
        Logger.getRootLogger().addAppender(new Truth());
    }

    /** What this thread logs from now on belongs to the request. */
    static void serve(long request) {
        REQUEST.set(request);
    }

    @Override
    protected void append(LoggingEvent event) {
        Long request = REQUEST.get();
        LocationInfo site = event.getLocationInformation();
        String record = layout.format(event);
        if (request != null && request < FIRST_RECORDED) {
            return;
        }

        line++;
        log.print(record);
        truth.println(String.join(",", node + ".log", Integer.toString(line),
                site.getClassName() + ":" + site.getLineNumber(),
                request == null ? "" : request.toString()));
    }

    @Override
    public boolean requiresLayout() {
        return true;
    }

    @Override
    public void close() {
        log.close();
        truth.close();
    }
}
