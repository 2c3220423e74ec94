package shapes;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.MarkerFactory;

/** SLF4J's placeholders, and the ways in which a hole gets its name. */
public class Slf4j {
    private static final Logger LOG = LoggerFactory.getLogger(Slf4j.class);
    private static final Marker AUDIT = MarkerFactory.getMarker("AUDIT");

    private int retries = 3;

    public static void main(String[] arguments) {
        placeholders("alder", 2181, 40L, 0.5);
        failures("alder", new IOException("refused"));
        new Slf4j().names(Thread.currentThread());
        copiedByFinally("alder");
    }

    static void placeholders(String host, int port, long millis, double load) {
        LOG.trace("Starting up"); // TRACE Starting up
        LOG.debug("Resolving {}", host); // DEBUG Resolving {host}
        LOG.info("Connecting to {}:{}", host, port); // INFO Connecting to {host}:{port}
        LOG.warn("{} took {} ms at load {}", host, millis, load); // WARN {host} took {millis} ms at load {load}
        LOG.info(AUDIT, "Login from {}", host); // INFO Login from {host}
        LOG.info("Empty set \\{} on {}", host); // INFO Empty set {} on {host}
    }

    static void failures(String host, IOException failure) {
        LOG.error("Giving up", failure); // ERROR Giving up
        LOG.error("Lost {}", host, failure); // ERROR Lost {host}
        LOG.warn("Cause: {}", failure.getMessage()); // WARN Cause: {message}
    }

    void names(Thread worker) {
        long started = System.nanoTime();

        LOG.info("Clock reads {}", started); // INFO Clock reads {started}
        LOG.info("{} retries left", retries); // INFO {retries} retries left
        LOG.info("Running on {}", worker.getName()); // INFO Running on {name}
        LOG.info("Path has {} characters", worker.getName().length()); // INFO Path has {length} characters
    }

    static void copiedByFinally(String host) {
        try {
            Thread.yield();
        } finally {
            LOG.debug("Released {}", host); // DEBUG Released {host}
        }
    }
}
