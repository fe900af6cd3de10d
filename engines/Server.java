// The smallest Spring Boot application: the jars on the class path decide which engine it serves.
package launcher;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;

@SpringBootApplication(proxyBeanMethods = false)
public class Server {
    public static void main(String[] options) {
        new SpringApplicationBuilder(Server.class).logStartupInfo(false).run(options);
    }
}
