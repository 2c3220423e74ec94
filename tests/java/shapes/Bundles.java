package shapes;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.tomcat.util.res.StringManager;

/** Messages whose text is in the LocalStrings.properties of the package, as Tomcat's is. */
public class Bundles {
    private static final Log LOG = LogFactory.getLog(Bundles.class);
    private static final StringManager STRINGS = StringManager.getManager(Bundles.class);

    public static void main(String[] arguments) {
        messages("/shop", "alder");
    }

    static void messages(String path, String host) {
        LOG.info(STRINGS.getString("bundles.started")); // INFO Connector started
        LOG.info(STRINGS.getString("bundles.deploying", path, host)); // INFO Deploying [{path}] to host [{host}]
        LOG.warn(STRINGS.getString("bundles.reversed", path, host)); // WARN Host [{host}] refused [{path}]
        LOG.error(STRINGS.getString("bundles.quoted", path)); // ERROR Can't find [{path}]
        LOG.debug(STRINGS.getString("bundles.escaped", path)); // DEBUG Café [{path}] is closed

        String message = STRINGS.getString("bundles.continued", path);
        LOG.warn(message); // WARN Application [{path}] was stopped before it was ready
    }
}
