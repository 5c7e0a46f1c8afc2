package example;

import io.minio.MinioClient;
import java.util.Objects;

/** The PAGEGATE_* variables that `pagegate up` writes. */
final class Env {
    static final String BUCKET = get("S3_BUCKET", "pagegate");

    static String get(String name, String otherwise) {
        String value = System.getenv().getOrDefault("PAGEGATE_" + name, otherwise);
        return Objects.requireNonNull(value, "PAGEGATE_" + name + " is not set");
    }

    static String topic(String name) {
        return get("TOPIC_PREFIX", "pagegate") + "." + name;
    }

    static MinioClient store() {
        return MinioClient.builder()
                .endpoint(get("S3_ENDPOINT", null))
                .credentials(get("S3_ACCESS_KEY", null), get("S3_SECRET_KEY", null))
                .build();
    }
}
