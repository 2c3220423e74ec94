package shapes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The jar has a newer version of this class, so this statement is neither run nor listed. */
public class MultiRelease {
    private static final Logger LOG = LoggerFactory.getLogger(MultiRelease.class);

    public static void main(String[] arguments) {
        LOG.info("Using the code for any Java");
    }
}
