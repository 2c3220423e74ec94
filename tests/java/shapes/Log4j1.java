package shapes;

import java.io.IOException;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/** log4j 1 takes any object as the message, and has no placeholders. */
public class Log4j1 {
    private static final Logger LOG = Logger.getLogger(Log4j1.class);

    public static void main(String[] arguments) {
        messages("edits", new IOException("no space"));
    }

    static void messages(String journal, IOException failure) {
        LOG.debug("Rolling " + journal); // DEBUG Rolling {journal}
        LOG.info("Options of " + journal + " are {}"); // INFO Options of {journal} are {}
        LOG.log(Level.WARN, "Slow sync of " + journal); // WARN Slow sync of {journal}
        LOG.fatal("Cannot write " + journal, failure); // FATAL Cannot write {journal}
    }
}
