/** The API server as a node reaches it: credentials, requests and watches. */
@NullMarked
package io.nodeprime.agent.sidecar.client;

import org.jspecify.annotations.NullMarked;
