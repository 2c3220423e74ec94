package shapes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A plus between strings, which javac compiles to makeConcatWithConstants. */
public class Concatenation {
    private static final Logger LOG = LoggerFactory.getLogger(Concatenation.class);
    private static final int LIMIT = 64;

    public static void main(String[] arguments) {
        operands("jobs", 12L, 0.25);
        constants("jobs");
    }

    static void operands(String queue, long depth, double share) {
        LOG.info("Queue " + queue + " holds " + depth + " at " + share); // INFO Queue {queue} holds {depth} at {share}
        LOG.info("Queue " + queue + " dropped {}", depth); // INFO Queue {queue} dropped {depth}

        String subject = "Draining " + queue;
        LOG.debug(subject + " down to " + depth); // DEBUG Draining {queue} down to {depth}
    }

    static void constants(String queue) {
        LOG.warn("Limit of " + queue + " is " + LIMIT); // WARN Limit of {queue} is 64

        // The rocket is a surrogate pair in the class file's modified UTF-8.
        LOG.info("Café 🚀 serves " + queue); // INFO Café 🚀 serves {queue}

        // A recipe reserves U+0001, so this text becomes a constant of the bootstrap method.
        LOG.debug("Separator \u0001 in " + queue); // DEBUG Separator \u0001 in {queue}
    }
}
