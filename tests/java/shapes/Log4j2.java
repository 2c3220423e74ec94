package shapes;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.MarkerManager;

/** log4j 2's markers, unrolled arguments, suppliers, printf and builders. */
public class Log4j2 {
    private static final Logger LOG = LogManager.getLogger(Log4j2.class);
    private static final Marker AUDIT = MarkerManager.getMarker("AUDIT");

    public static void main(String[] arguments) {
        direct("sales", 3, 120L, "alder");
        deferred("sales", 3);
    }

    static void direct(String topic, int shard, long offset, String host) {
        LOG.info("Created {}", topic); // INFO Created {topic}
        LOG.debug("Read {}-{} at {} from {}", topic, shard, offset, host); // DEBUG Read {topic}-{shard} at {offset} from {host}
        LOG.warn(AUDIT, "Deleted {}", topic); // WARN Deleted {topic}
        LOG.log(Level.ERROR, "Shard {} is offline", shard); // ERROR Shard {shard} is offline
        LOG.printf(Level.INFO, "Offset %d of %s", offset, topic); // INFO Offset {offset} of {topic}
        LOG.fatal("Halting"); // FATAL Halting
    }

    static void deferred(String topic, int shard) {
        LOG.debug(() -> "Compacting " + topic); // DEBUG Compacting {topic}
        LOG.trace("Flushing {}-{}", () -> topic, () -> shard); // TRACE Flushing {topic}-{shard}
        LOG.atInfo().log("Leading {}", topic); // INFO Leading {topic}
        LOG.atWarn().withMarker(AUDIT).log("Resigned from {}", topic); // WARN Resigned from {topic}
    }
}
