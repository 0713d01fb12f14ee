/**
 * The API server as a node sees it: credentials, requests, watches, and plain views of the objects.
 * The only package that knows fabric8.
 */
@NullMarked
package io.nodeprime.cluster;

import org.jspecify.annotations.NullMarked;
