package shapes;

import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Messages that depend on branches and loops. */
public class Branches {
    private static final Logger LOG = LoggerFactory.getLogger(Branches.class);

    public static void main(String[] arguments) {
        for (boolean flag : new boolean[] {true, false}) {
            conditional("alder", flag);
            eitherBranch("alder", 3, flag);
            optionalPart("alder", flag);
        }
        for (int code = 0; code < 3; code++) {
            switched(code);
        }
        loop(List.of("alder", "birch"));
        loopInTheMiddle(List.of("alder", "birch"), 7);
    }

    static void conditional(String host, boolean alive) {
        LOG.info("Host {} is {}", host, alive ? "up" : "down"); // INFO Host {host} is (up|down)
    }

    static void eitherBranch(String host, int code, boolean passed) {
        StringBuilder text = new StringBuilder("Check of ").append(host);
        if (passed) {
            text.append(" passed");
        } else {
            text.append(" failed with ").append(code);
        }
        LOG.info(text.toString()); // INFO Check of {host}( passed| failed with {code})
    }

    static void optionalPart(String host, boolean forced) {
        StringBuilder text = new StringBuilder("Closing ").append(host);
        if (forced) {
            text.append(" by force");
        }
        LOG.warn(text.toString()); // WARN Closing {host}( by force|)
    }

    static void switched(int code) {
        String role = switch (code) {
            case 0 -> "leader";
            case 1 -> "follower";
            default -> "observer";
        };
        LOG.info("Now acting as " + role); // INFO Now acting as (leader|follower|observer)
    }

    static void loop(List<String> hosts) {
        StringBuilder members = new StringBuilder();
        for (String host : hosts) {
            members.append(' ').append(host);
        }
        LOG.debug("Members:" + members); // DEBUG Members:{members}
    }

    static void loopInTheMiddle(List<String> hosts, int round) {
        StringBuilder text = new StringBuilder("Votes from [");
        for (String host : hosts) {
            text.append(host).append(';');
        }
        text.append("] in round ").append(round);
        LOG.debug(text.toString()); // DEBUG Votes from [{text}] in round {round}
    }
}
