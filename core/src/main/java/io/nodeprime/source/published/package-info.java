/** What a class's ConfigMap holds: its revisions, and how far a change between two has come. */
@NullMarked
package io.nodeprime.source.published;

import org.jspecify.annotations.NullMarked;
