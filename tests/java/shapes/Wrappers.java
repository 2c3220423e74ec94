package shapes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wrappers that are handed the message, so each template belongs to a caller. */
public class Wrappers {
    private static final Logger LOG = LoggerFactory.getLogger(Wrappers.class);

    public static void main(String[] arguments) {
        callers("alder", 5);
    }

    static void callers(String peer, int round) {
        note("Election begins"); // INFO Election begins
        note("Voting for " + peer); // INFO Voting for {peer}
        trace(LOG, "Ping from " + peer); // TRACE Ping from {peer}
        complain("Peer {} missed round {}", peer, round); // WARN Peer {peer} missed round {round}
        relay("Round " + round + " is over"); // INFO Round {round} is over
    }

    private static void note(String message) {
        LOG.info(message);
    }

    private static void trace(Logger logger, String message) {
        if (logger.isTraceEnabled()) {
            logger.trace(message);
        }
    }

    private static void complain(String format, Object... values) {
        LOG.warn(format, values);
    }

    private static void relay(String message) {
        note(message);
    }
}
