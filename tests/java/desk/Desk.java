package desk;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Statements that name their requests in many ways. No method calls another, so only ids join. */
final class Desk {
    private static final Logger LOG = LoggerFactory.getLogger(Desk.class);

    void open(String reference) {
        LOG.debug("Opened case {}", reference);
    }

    void close(String reference) {
        LOG.debug("Closed case {}", reference);
    }

    void file(String title) {
        LOG.debug("Filed under {}", title);
    }

    void connect(Object line) {
        LOG.debug("Connected {}", line);
    }

    void hangUp(Object line) {
        LOG.debug("Hung up {}", line);
    }

    void greet() {
        LOG.debug("Greeting a caller");
    }

    void thank() {
        LOG.debug("Thanking a caller");
    }

    void rest(long millis) {
        LOG.debug("Rested for {} ms", millis);
    }

    void prepare(String reference) {
        LOG.debug("The desk is ready");
        LOG.debug("Reading case {}", reference);
    }

    void transfer(Object line) {
        LOG.debug("Put the call through to {}", line);
    }
}
