package example;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import pagegate.DocumentAccepted;
import pagegate.DocumentWithdrawn;

/** Prints each accepted document's searchable elements, and each withdrawal, until stopped. */
public final class Subscribe {
    public static void main(String[] arguments) throws Exception {
        Map<String, Object> config = Map.of(
                "bootstrap.servers", Env.get("KAFKA_BOOTSTRAP", null),
                "group.id", "java-example",
                "auto.offset.reset", "earliest",
                // Java's default would also return what a crashed worker never committed.
                "isolation.level", "read_committed",
                "enable.auto.commit", false);
        var framing = new Framing();
        try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(Env.topic("documents.accepted")));
            while (true) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    print(framing.decode(record.value()));
                }
                consumer.commitSync();
            }
        }
    }

    private static void print(Object event) {
        if (event instanceof DocumentWithdrawn withdrawn) {
            System.out.println("withdrawn " + withdrawn.getDocumentId());
        } else if (event instanceof DocumentAccepted accepted) {
            System.out.println("accepted " + accepted.getDocumentId() + " " + accepted.getCanonical().getKey());
            // A large document does not ride along: its JSON is in the bucket, under that key.
            if (accepted.getDocument() != null) {
                accepted.getDocument().getElements().stream()
                        .filter(element -> element.getSearchable())
                        .forEach(element -> System.out.println("  page " + element.getPage() + ": " + element.getText()));
            }
        }
    }
}
