package shapes;

import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** String.format and its conversions. */
public class Formats {
    private static final Logger LOG = LoggerFactory.getLogger(Formats.class);

    public static void main(String[] arguments) {
        conversions("sda", 42, 99.5, 0xbeefL);
    }

    static void conversions(String disk, int files, double used, long sector) {
        LOG.info(String.format("Disk %s has %d files", disk, files)); // INFO Disk {disk} has {files} files
        LOG.warn(String.format(Locale.ROOT, "Disk is %.1f%% full", used)); // WARN Disk is {used}% full
        LOG.error(String.format("Bad sector %08x", sector)); // ERROR Bad sector {sector}
        LOG.debug(String.format("Moved %2$d files off %1$s", disk, files)); // DEBUG Moved {files} files off {disk}
        LOG.debug(String.format("Row [%-6s] [%5d]", disk, files)); // DEBUG Row [{disk}] [{files}]
        LOG.info(String.format("Scanned %s%n", disk)); // INFO Scanned {disk}
        LOG.info("Mounted %s".formatted(disk)); // INFO Mounted {disk}
    }
}
