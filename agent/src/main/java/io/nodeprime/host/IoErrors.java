package io.nodeprime.host;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** Words for I/O failures, several of which Java reports with a bare path. */
public final class IoErrors {
  private IoErrors() {}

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
