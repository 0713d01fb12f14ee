package io.nodeprime.host;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;

/** Words for I/O failures, several of which Java reports with a bare path. */
public final class IoErrors {
  private IoErrors() {}

  /** Java names no file when a write fails midway, as on a full disk. */
  public static IOException whileWriting(Path target, IOException failure) {
    String reason =
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
    if (reason == null) {
      return failure;
    }
    boolean full = reason.contains("No space left") || reason.contains("quota exceeded");
    return new IOException(
        "cannot write "
            + target
            + ": "
            + reason
            + (full ? "; free some space on its file system" : ""),
        failure);
  }

  public static String describe(IOException failure) {
    String message = failure.getMessage();
    if (failure instanceof AccessDeniedException) {
      return message + ": permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return message + ": no such file or directory";
    }
    if (failure instanceof FileAlreadyExistsException || failure instanceof NotDirectoryException) {
      return message + ": not a directory";
    }
    return message == null ? failure.getClass().getSimpleName() : message;
  }
}
