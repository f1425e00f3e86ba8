/**
 * Unpacks the profile that `hperf` put into the page: JSON, compressed, in base64.
 * @returns {Promise<import('#page/model/types.js').Payload>}
 */
export function readPayload() {
  const packed = atob(document.getElementById('profile')?.textContent ?? '');
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).json();
}
