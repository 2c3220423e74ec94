package shapes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Goes under META-INF/versions/11, and hides the class of the same name. */
public class MultiRelease {
    private static final Logger LOG = LoggerFactory.getLogger(MultiRelease.class);

    public static void main(String[] arguments) {
        LOG.info("Using the code for Java 11"); // INFO Using the code for Java 11
    }
}
