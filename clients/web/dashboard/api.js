class Unauthorised extends Error {}

// Resolves to the route's JSON, or to null if it has no such stream. Paths are relative, so that the page
// works under a proxy's prefix.
async function ask(route, query = {}) {
  const token = sessionStorage.getItem("token");
  // A header holds bytes, and the daemon compares the token's UTF-8.
  const headers = token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
  const words = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  const response = await fetch(`api/v1/${route}?${words.join("&")}`, { headers, signal: AbortSignal.timeout(30_000) });
  if (response.status === 401) throw new Unauthorised();
  if (response.status === 404) return null;
  if (!response.ok) throw new Error((await response.json()).error);
  return response.json();
}
