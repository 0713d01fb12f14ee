/** {@code publish} and {@code unpublish}: changing a running pool from outside the cluster. */
@NullMarked
package io.nodeprime.admin.publish;

import org.jspecify.annotations.NullMarked;
