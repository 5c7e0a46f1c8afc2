package example;

import io.minio.PutObjectArgs;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import pagegate.BlobRef;
import pagegate.DocumentArrived;
import pagegate.Metadata;

/** Submit FILE DOCUMENT_ID [GROUP...]: uploads a file, announces it, and prints the arrival's ID. */
public final class Submit {
    public static void main(String[] arguments) throws Exception {
        var framing = new Framing();
        Path file = Path.of(arguments[0]);
        String documentId = arguments[1];
        List<CharSequence> groups = List.copyOf(Arrays.asList(arguments).subList(2, arguments.length));
        String arrivalId = UUID.randomUUID().toString();

        byte[] data = Files.readAllBytes(file);
        String key = "incoming/" + arrivalId;
        try (var store = Env.store()) {
            var stream = new ByteArrayInputStream(data);
            store.putObject(PutObjectArgs.builder().bucket(Env.BUCKET).object(key).stream(stream, data.length, -1).build());
        }

        String sha256 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(data));
        var arrival = DocumentArrived.newBuilder()
                .setArrivalId(arrivalId)
                .setDocumentId(documentId)
                .setName(file.getFileName().toString())
                .setBlob(BlobRef.newBuilder().setKey(key).setSha256(sha256).build())
                .setArrivedAt(Instant.now())
                .setMetadata(Metadata.newBuilder().setProducer("java-example").setAccess(groups).build())
                .build();

        Map<String, Object> config = Map.of("bootstrap.servers", Env.get("KAFKA_BOOTSTRAP", null));
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer())) {
            // The key must be the document's ID: it keeps the versions of a document in order.
            var record = new ProducerRecord<>(Env.topic("documents.arrived"), documentId, framing.encode(arrival));
            producer.send(record).get();
        }
        System.out.println(arrivalId);
    }
}
