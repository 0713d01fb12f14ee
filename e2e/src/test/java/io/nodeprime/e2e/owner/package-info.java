/** The agent beside a pool's owner, of which a stand-in does what the real one was seen to do. */
package io.nodeprime.e2e.owner;
