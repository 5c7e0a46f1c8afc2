package example;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecordBase;

/** Avro behind a zero byte and a four-byte schema ID. The IDs come from a registry or from pagegate's look-up. */
final class Framing {
    private static final int HEAD = 5;

    static {
        // Avro loads only the generated classes that it has been told to trust.
        System.setProperty("org.apache.avro.SERIALIZABLE_PACKAGES", "pagegate");
    }

    private final String url = Env.get("SCHEMA_REGISTRY_URL", System.getenv("PAGEGATE_SCHEMA_LOOKUP_URL"));
    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ObjectMapper json = new ObjectMapper();
    private final Map<Integer, Schema> schemas = new HashMap<>();

    byte[] encode(SpecificRecordBase event) throws IOException, InterruptedException {
        Schema schema = event.getSchema();
        var body = HttpRequest.BodyPublishers.ofString(json.writeValueAsString(Map.of("schema", schema.toString())));
        int id = ask(request("/subjects/" + schema.getFullName()).POST(body)).get("id").asInt();
        var bytes = new ByteArrayOutputStream();
        bytes.write(ByteBuffer.allocate(HEAD).put((byte) 0).putInt(id).array());
        new SpecificDatumWriter<>(schema, event.getSpecificData())
                .write(event, EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.toByteArray();
    }

    /** Reads with the writer's schema into our generated class, so events of a later release stay readable. */
    Object decode(byte[] value) throws IOException, InterruptedException {
        int id = ByteBuffer.wrap(value).getInt(1);
        if (!schemas.containsKey(id)) {
            schemas.put(id, new Schema.Parser().parse(ask(request("/schemas/ids/" + id)).get("schema").asText()));
        }
        Schema writer = schemas.get(id);
        var reader = new SpecificDatumReader<>((Class<?>) SpecificData.get().getClass(writer));
        reader.setSchema(writer);
        return reader.read(null, DecoderFactory.get().binaryDecoder(value, HEAD, value.length - HEAD, null));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url + path))
                .header("Content-Type", "application/vnd.schemaregistry.v1+json");
    }

    private JsonNode ask(HttpRequest.Builder request) throws IOException, InterruptedException {
        var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(url + " answered " + response.body());
        }
        return json.readTree(response.body());
    }
}
