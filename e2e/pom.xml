<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nodeprime</groupId>
    <artifactId>nodeprime-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>nodeprime-e2e</artifactId>
  <description>Tests, demo and benchmarks on real Kubernetes components and real boots.</description>

  <properties>
    <!-- Boots need root and minutes, so scripts/test-boot asks for them by name. -->
    <excludedGroups>boot</excludedGroups>
    <!-- One JVM runs hundreds of agents and commands. With the defaults it would compile the same code again and again. -->
    <tests.jvm>-XX:ReservedCodeCacheSize=240m -Xmn512m -XX:+UseTransparentHugePages</tests.jvm>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.nodeprime</groupId>
      <artifactId>nodeprime</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.nodeprime</groupId>
      <artifactId>nodeprime-core</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.nodeprime</groupId>
      <artifactId>nodeprime-agent</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- The tests use the typed client, with the models that the product leaves out. -->
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client-api</artifactId>
      <version>${fabric8.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-model-core</artifactId>
      <version>${fabric8.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-model-flowcontrol</artifactId>
      <version>${fabric8.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-model-apps</artifactId>
      <version>${fabric8.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>zjsonpatch</artifactId>
      <version>${fabric8.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <version>1.87</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Issues the test cluster's certificates. The product reads keys without it. -->
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.87</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <!-- An API server's start and each kubectl take a quarter less CPU. -->
            <GOGC>300</GOGC>
          </environmentVariables>
          <systemPropertyVariables>
            <!-- The tests' client puts each key in a store in memory, by default with 10,000 rounds of hashing. -->
            <keystore.pkcs12.keyPbeIterationCount>1</keystore.pkcs12.keyPbeIterationCount>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- For scripts/e2e-main. -->
      <id>classpath</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/classpath</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
