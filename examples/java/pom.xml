<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>pagegate-example</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <avro.version>1.12.2</avro.version>
    <schemas>${project.basedir}/../../src/pagegate/schemas/avsc</schemas>
  </properties>

  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>4.4.0</version></dependency>
    <dependency><groupId>org.apache.avro</groupId><artifactId>avro</artifactId><version>${avro.version}</version></dependency>
    <dependency>
      <groupId>io.minio</groupId><artifactId>minio</artifactId><version>8.5.17</version>
      <!-- Avro needs a newer Jackson, and brings it. -->
      <exclusions><exclusion><groupId>com.fasterxml.jackson.core</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>1.7.36</version></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.apache.avro</groupId>
        <artifactId>avro-maven-plugin</artifactId>
        <version>${avro.version}</version>
        <executions>
          <execution>
            <goals><goal>schema</goal></goals>
            <configuration>
              <sourceDirectory>${schemas}</sourceDirectory>
              <includes>
                <include>DocumentArrived.avsc</include>
                <include>DocumentAccepted.avsc</include>
                <include>DocumentWithdrawn.avsc</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution><phase>compile</phase><goals><goal>copy-dependencies</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
