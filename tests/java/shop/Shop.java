package shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs the three nodes, and leaves logs/NODE.log and truth.csv in a folder. */
public final class Shop {
    private static final String USAGE =
            "usage: java -cp shop.jar shop.Shop FOLDER REQUESTS none|slow|pause|repeat|burst";
    private static final List<String> NODES = List.of("front", "back-1", "back-2");
    private static final String STEP_MILLIS = "3";
    private static final String SLOW_STEP_MILLIS = "30";
    private static final long PAUSE_MILLIS = 500;

    private final List<Process> processes = new ArrayList<>();
    private final Path folder;

    private Shop(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] arguments) throws Exception {
        if (!String.join(" ", arguments).matches(".+ [1-9]\\d* (none|slow|pause|repeat|burst)")
                || arguments.length != 3) {
            System.err.println(USAGE);
            System.exit(2);
        }

        Shop shop = new Shop(Path.of(arguments[0]));
        Files.createDirectories(shop.folder.resolve("logs"));
        try {
            shop.run(arguments[1], Fault.valueOf(arguments[2].toUpperCase(Locale.ROOT)));
        } finally {
            shop.stop();
        }
        shop.gatherTruth();
    }

    private void run(String requests, Fault fault) throws IOException, InterruptedException {
        Process first = start("back-1", "shop.Back", STEP_MILLIS);
        Process second =
                start("back-2", "shop.Back", fault == Fault.SLOW ? SLOW_STEP_MILLIS : STEP_MILLIS);
        Process front = start("front", "shop.Customers", requests, fault.name(), nextLine(first),
                nextLine(second));

        // The front node prints a line when it is halfway.
        nextLine(front);
        if (fault == Fault.PAUSE) {
            signal("STOP", second);
            Thread.sleep(PAUSE_MILLIS);
            signal("CONT", second);
        }

        if (front.waitFor() != 0) {
            throw new IOException("the front node failed");
        }
    }

    private Process start(String node, String... arguments) throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();

        // The optimising compiler and a concurrent collector would compete with requests for cores.
        List<String> command = new ArrayList<>(List.of(java.toString(), "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC", "-cp", jar.toString(), "-Dshop.node=" + node));
        command.addAll(List.of(arguments));

        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        processes.add(process);
        return process;
    }

    private static String nextLine(Process node) throws IOException {
        String line = node.inputReader().readLine();
        if (line == null) {
            throw new IOException("a node stopped early");
        }
        return line;
    }

    private static void signal(String name, Process node) throws IOException, InterruptedException {
        String command = "kill -" + name + " " + node.pid();
        if (new ProcessBuilder("sh", "-c", command).inheritIO().start().waitFor() != 0) {
            throw new IOException(command + " failed");
        }
    }

    private void stop() throws InterruptedException {
        for (Process process : processes) {
            process.destroyForcibly().waitFor();
        }
    }

    private void gatherTruth() throws IOException {
        List<String> rows = new ArrayList<>(List.of("file,line,site,request"));
        for (String node : NODES) {
            Path part = folder.resolve(node + ".truth");
            rows.addAll(Files.readAllLines(part));
            Files.delete(part);
        }
        Files.write(folder.resolve("truth.csv"), rows);
    }
}
