import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.ThreadContext;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConnection;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.DefaultServlet;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** Jetty at DEBUG, with a static page and a servlet that keeps sessions. Argument: the port. */
public final class JettyServer {
    // As in the log4j2.xml of Jetty's own logging module.
    private static final String LAYOUT = "%d [%t] %-5p %c - %m%n";
    private static final String REQUEST_KEY = "connection";

    public static void main(String[] arguments) throws Exception {
        TruthAppender.install(Level.DEBUG, LAYOUT, REQUEST_KEY);

        Server server = new Server();
        ServerConnector connector = new ServerConnector(server, new Connections());
        connector.setHost("127.0.0.1");
        connector.setPort(Integer.parseInt(arguments[0]));
        server.addConnector(connector);
        server.setHandler(application());

        server.start();
        server.join();
    }

    private static ServletContextHandler application() throws IOException {
        Path pages = Files.createDirectory(Path.of("pages").toAbsolutePath());
        Files.writeString(pages.resolve("index.html"), "<p>Welcome</p>\n");

        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
        context.setContextPath("/shop");
        context.setResourceBase(pages.toString());
        context.addServlet(DefaultServlet.class, "/");
        context.addServlet(new ServletHolder("cart", new CartServlet()), "/cart/*");
        return context;
    }

    private static final class CartServlet extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            request.getSession().setAttribute("item", request.getPathInfo());
            response.getWriter().println("Added " + request.getParameter("count"));
        }
    }

    /** A connection carries one request, so the one that a thread reads from is the truth. */
    private static final class Connections extends HttpConnectionFactory {
        private final AtomicInteger count = new AtomicInteger();

        @Override
        public Connection newConnection(Connector connector, EndPoint end) {
            String request = "connection-" + count.getAndIncrement();
            HttpConnection connection = new HttpConnection(getHttpConfiguration(), connector, end,
                    getHttpCompliance(), isRecordHttpComplianceViolations()) {
                @Override
                public void onFillable() {
                    ThreadContext.put(REQUEST_KEY, request);
                    super.onFillable();
                    ThreadContext.remove(REQUEST_KEY);
                }
            };
            return configure(connection, connector, end);
        }
    }
}
