package shapes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Objects that print themselves. */
public class ToString {
    private static final Logger LOG = LoggerFactory.getLogger(ToString.class);

    public static void main(String[] arguments) {
        Block block = new Block("pool-1", 77L);
        plain(block);
        nested(new Replica(block, "alder"));
        overridden(new Read("/etc"));
        overridden(new Write(512));
        inherited(new SealedBlock("pool-1", 78L));
        generated(new Range(10, 20));
        opaque(new Lock());
    }

    static void plain(Block block) {
        LOG.info("Stored {}", block); // INFO Stored {pool}:blk_{id}
        LOG.info("Verified " + block); // INFO Verified {pool}:blk_{id}
        LOG.info("Removed {}", block.toString()); // INFO Removed {pool}:blk_{id}
    }

    static void nested(Replica replica) {
        LOG.debug("Copying {}", replica); // DEBUG Copying replica of {pool}:blk_{id} on {host}
    }

    static void overridden(Operation operation) {
        LOG.debug("Running {}", operation); // DEBUG Running (read of {path}|write of {bytes} bytes)
    }

    static void inherited(SealedBlock block) {
        LOG.info("Sealed {}", block); // INFO Sealed {pool}:blk_{id}
    }

    static void generated(Range range) {
        LOG.info("Fetching {}", range); // INFO Fetching Range[first={first}, last={last}]
    }

    static void opaque(Lock lock) {
        LOG.trace("Holding {}", lock); // TRACE Holding {lock}
    }

    static class Block {
        private final String pool;
        private final long id;

        Block(String pool, long id) {
            this.pool = pool;
            this.id = id;
        }

        @Override
        public String toString() {
            return pool + ":blk_" + id;
        }
    }

    static class SealedBlock extends Block {
        SealedBlock(String pool, long id) {
            super(pool, id);
        }
    }

    record Replica(Block block, String host) {
        @Override
        public String toString() {
            StringBuilder text = new StringBuilder("replica of ");
            text.append(block).append(" on ").append(host);
            return text.toString();
        }
    }

    abstract static class Operation {
        @Override
        public abstract String toString();
    }

    static class Read extends Operation {
        private final String path;

        Read(String path) {
            this.path = path;
        }

        @Override
        public String toString() {
            return "read of " + path;
        }
    }

    static class Write extends Operation {
        private final int bytes;

        Write(int bytes) {
            this.bytes = bytes;
        }

        @Override
        public String toString() {
            return String.format("write of %d bytes", bytes);
        }
    }

    record Range(long first, long last) {}

    static class Lock {}
}
