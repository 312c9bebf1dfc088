// Runs oidc-provider, with its own development pages for sign-in. The people are read from a file at each request.
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const [installed, file, secret] = process.argv.slice(2);
const { Provider } = createRequire(`${installed}/`)("oidc-provider");
const directory = () => JSON.parse(readFileSync(file));
const key = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
// A native client may come back to any port on loopback, and each test's console has another.
const client = { application_type: "native", redirect_uris: ["http://127.0.0.1/sign-in/callback"] };

const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [
      { ...client, client_id: "crossdock", client_secret: secret },
      { ...client, client_id: "public", token_endpoint_auth_method: "none" },
    ],
    jwks: { keys: [{ ...key(), kid: "one" }] },
    pkce: { required: () => true },
    claims: { profile: ["preferred_username"], email: ["email"], groups: ["groups", "realm_access"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, ...directory().people[sub] }),
    }),
  });
  provider.use(async (context, next) => {
    await next();
    if (context.path === "/jwks" && directory().other_key) {
      const { kty, n, e } = key();
      context.body = { keys: [{ kty, n, e, kid: "one" }] };
    }
  });
  server.on("request", provider.callback());
  console.log(issuer);
});
