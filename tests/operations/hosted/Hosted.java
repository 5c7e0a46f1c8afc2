import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Plug-ins that make Apache Kafka stand in for MSK Serverless. */
public class Hosted {
    static final Set<String> CREATED = new HashSet<>();

    static void allowOnly(Map<String, String> configs, String... names) {
        for (String name : configs.keySet()) {
            if (!List.of(names).contains(name)) throw new PolicyViolationException("Cannot set " + name);
        }
    }

    public static class Creation implements CreateTopicPolicy {
        public void validate(RequestMetadata request) {
            if (request.topic().startsWith("__")) return;
            allowOnly(request.configs(), "cleanup.policy", "message.timestamp.type", "retention.ms");
            CREATED.add(request.topic());
        }

        public void configure(Map<String, ?> configs) {}

        public void close() {}
    }

    public static class Change implements AlterConfigPolicy {
        public void validate(RequestMetadata request) {
            if (!CREATED.contains(request.resource().name())) return; // The controller asks about new topics too.
            allowOnly(request.configs(), "message.timestamp.type", "retention.ms", "max.compaction.lag.ms");
        }

        public void configure(Map<String, ?> configs) {}

        public void close() {}
    }

    record Token(String value, Set<String> scope, long lifetimeMs, String principalName, Long startTimeMs)
        implements OAuthBearerToken {}

    /** Takes a presigned request to connect in eu-west-1, with its access key as the user. It checks no signature. */
    public static class Iam implements AuthenticateCallbackHandler {
        static final Pattern REQUEST = Pattern.compile(
            "Action=kafka-cluster%3AConnect.*X-Amz-Credential=(\\w+)%2F\\d+%2Feu-west-1%2Fkafka-cluster.*X-Amz-Signature=");

        public void handle(Callback[] callbacks) {
            for (Callback each : callbacks) {
                if (!(each instanceof OAuthBearerValidatorCallback login)) continue;
                byte[] url = Base64.getUrlDecoder().decode(login.tokenValue());
                Matcher found = REQUEST.matcher(new String(url, StandardCharsets.UTF_8));
                long now = System.currentTimeMillis();
                if (found.find()) login.token(new Token(login.tokenValue(), Set.of(), now + 900_000, found.group(1), now));
                else login.error("invalid_token", null, null);
            }
        }

        public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> entries) {}

        public void close() {}
    }
}
