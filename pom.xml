<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.nodeprime</groupId>
  <artifactId>nodeprime-parent</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>
  <description>Kubernetes node bootstrap agent: taints and labels at registration, release when ready.</description>

  <modules>
    <module>core</module>
    <module>agent</module>
    <module>admin</module>
    <module>packaging</module>
    <module>e2e</module>
  </modules>

  <properties>
    <tests.jvm/>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- 8.0 brings a second Jackson. -->
    <fabric8.version>7.9.0</fabric8.version>
    <picocli.version>4.7.7</picocli.version>
    <snakeyaml.version>2.5</snakeyaml.version>
    <!-- The last release that runs on JDK 17. -->
    <google-java-format.version>1.28.0</google-java-format.version>
    <errorprone.options>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode</errorprone.options>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.23.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-params</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <compilerArgs>
              <arg>-Werror</arg>
              <arg>-Xlint:all,-processing,-classfile,-serial</arg>
              <!-- Concatenation through invokedynamic spins classes at every start. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.1</version>
          <executions>
            <execution>
              <phase>package</phase>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <createDependencyReducedPom>false</createDependencyReducedPom>
                <filters>
                  <filter>
                    <artifact>*:*</artifact>
                    <excludes>
                      <exclude>META-INF/MANIFEST.MF</exclude>
                      <exclude>META-INF/maven/**</exclude>
                      <exclude>**/module-info.class</exclude>
                    </excludes>
                  </filter>
                  <filter>
                    <!-- Its bridges to other systems, which a native image would try to link. -->
                    <artifact>org.freemarker:freemarker</artifact>
                    <excludes>
                      <exclude>freemarker/ext/ant/**</exclude>
                      <exclude>freemarker/ext/dom/**</exclude>
                      <exclude>freemarker/ext/jakarta/**</exclude>
                      <exclude>freemarker/ext/jdom/**</exclude>
                      <exclude>freemarker/ext/jsp/**</exclude>
                      <exclude>freemarker/ext/jython/**</exclude>
                      <exclude>freemarker/ext/rhino/**</exclude>
                      <exclude>freemarker/ext/servlet/**</exclude>
                      <exclude>freemarker/ext/xml/**</exclude>
                    </excludes>
                  </filter>
                </filters>
                <transformers>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                    <mainClass>io.nodeprime.cli.Main</mainClass>
                    <manifestEntries>
                      <Implementation-Version>${project.version}</Implementation-Version>
                    </manifestEntries>
                  </transformer>
                </transformers>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <!-- For the modules that go onto every node. -->
          <artifactId>maven-enforcer-plugin</artifactId>
          <version>3.6.1</version>
          <executions>
            <execution>
              <goals>
                <goal>enforce</goal>
              </goals>
              <configuration>
                <rules>
                  <bannedDependencies>
                    <message>A node must not carry fabric8 or data binding; use them in admin.</message>
                    <excludes>
                      <exclude>io.fabric8</exclude>
                      <exclude>*:jackson-databind</exclude>
                    </excludes>
                    <includes>
                      <include>*:jackson-databind:*:*:test</include>
                    </includes>
                  </bannedDependencies>
                </rules>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <!-- system-lambda edits the environment through java.util's internals. -->
            <argLine>--add-opens java.base/java.util=ALL-UNNAMED -XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${tests.jvm}</argLine>
            <systemPropertyVariables>
              <nodeprime.checkout>${maven.multiModuleProjectDirectory}</nodeprime.checkout>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <googleJavaFormat>
                <version>${google-java-format.version}</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>jdk25</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <properties>
        <!-- The first release that Spotless accepts on JDK 25. -->
        <google-java-format.version>1.30.0</google-java-format.version>
      </properties>
    </profile>
    <profile>
      <!-- On unless -Dquick is given: Spotless and Error Prone on all code, NullAway on the source. -->
      <id>lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <!-- The last release that runs on JDK 17. -->
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.nodeprime -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Mixin,picocli.CommandLine.Spec</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <!-- Fails on a library that is imported but not declared. -->
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>declared</id>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>analyze-only</goal>
                </goals>
                <configuration>
                  <failOnWarning>true</failOnWarning>
                  <ignoredUnusedDeclaredDependencies>*</ignoredUnusedDeclaredDependencies>
                  <ignoreAllNonTestScoped>true</ignoreAllNonTestScoped>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
