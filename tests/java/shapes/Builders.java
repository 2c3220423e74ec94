package shapes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Messages from a StringBuilder, which is also what compilers before Java 9 make of a plus. */
public class Builders {
    private static final Logger LOG = LoggerFactory.getLogger(Builders.class);

    public static void main(String[] arguments) {
        chained("blk_7", 4096);
        acrossStatements("blk_7", 'r', true);
        inHex(0x1a2bL);
        synchronised("blk_7");
    }

    static void chained(String block, int size) {
        LOG.info(new StringBuilder().append("Read ").append(block).append(" of ").append(size).toString()); // INFO Read {block} of {size}
    }

    static void acrossStatements(String block, char mode, boolean cached) {
        StringBuilder text = new StringBuilder("Opened ");
        text.append(block);
        text.append(" in mode ").append(mode);
        text.append(',').append(" cached: ").append(cached);

        String message = text.toString();
        LOG.debug(message); // DEBUG Opened {block} in mode {mode}, cached: {cached}
    }

    static void inHex(long session) {
        StringBuilder text = new StringBuilder("Session 0x");
        text.append(Long.toHexString(session)).append(" expired");
        LOG.warn(text.toString()); // WARN Session 0x{session} expired
    }

    static void synchronised(String block) {
        StringBuffer text = new StringBuffer("Deleted ");
        text.append(block);
        LOG.info(text.toString()); // INFO Deleted {block}
    }
}
