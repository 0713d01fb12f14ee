/**
 * From files to the model: YAML as a positioned tree, the reader of native classes, layering,
 * instance facts, and one small translator for each other system's pool file.
 */
@NullMarked
package io.nodeprime.source;

import org.jspecify.annotations.NullMarked;
