package shapes;

import java.io.IOException;
import shaded.org.eclipse.jetty.util.log.Logger;
import shaded.org.eclipse.jetty.util.log.Slf4jLog;

/** A logger whose type was moved to another package. */
public class Shaded {
    private static final Logger LOG = new Slf4jLog(Shaded.class.getName());

    public static void main(String[] arguments) {
        messages("http", 8080, 30_000L, new IOException("reset"));
    }

    static void messages(String connector, int port, long timeout, IOException failure) {
        LOG.info("Started {} on {}", connector, port); // INFO Started {connector} on {port}
        LOG.info("Accepting"); // INFO Accepting
        LOG.debug("Idle for {} ms", timeout); // DEBUG Idle for {timeout} ms
        LOG.warn("Closed " + connector, failure); // WARN Closed {connector}
    }
}
