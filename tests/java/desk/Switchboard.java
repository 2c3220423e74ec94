package desk;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Its statement also fits what the desk says of a line. */
final class Switchboard {
    private static final Logger LOG = LoggerFactory.getLogger(Switchboard.class);

    void report(String event, int extension) {
        LOG.debug("{} Line[state=open, encrypted=true, direction=inbound, extension={}]", event,
                extension);
    }
}
