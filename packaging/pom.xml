<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nodeprime</groupId>
    <artifactId>nodeprime-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>nodeprime-packaging</artifactId>
  <description>Build tools behind bin/nodeprime and scripts/package. None of this is shipped.</description>

  <dependencies>
    <dependency>
      <!-- The tools run with nodeprime.jar on their class path. -->
      <groupId>io.nodeprime</groupId>
      <artifactId>nodeprime-agent</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.nodeprime</groupId>
      <artifactId>nodeprime-core</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>tools</finalName>
  </build>
</project>
