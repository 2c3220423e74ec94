package shapes;

import java.io.IOException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** commons-logging takes any object as the message, and has no placeholders. */
public class CommonsLogging {
    private static final Log LOG = LogFactory.getLog(CommonsLogging.class);

    public static void main(String[] arguments) {
        messages(17, new IOException("timed out"));
    }

    static void messages(int lease, IOException failure) {
        LOG.trace("Renewing lease " + lease); // TRACE Renewing lease {lease}
        LOG.info(new StringBuilder("Renewed lease ").append(lease)); // INFO Renewed lease {lease}
        LOG.error("Lease " + lease + " has holders {}", failure); // ERROR Lease {lease} has holders {}
        LOG.fatal("No leases are left"); // FATAL No leases are left
    }
}
