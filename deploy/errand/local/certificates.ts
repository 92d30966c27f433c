import "reflect-metadata";
import * as x509 from "@peculiar/x509";

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
/**
 * Every start replaces the authority, so dates would protect nothing. They would only part the
 * services from each other after a start under a wrong clock.
 */
const always = { notBefore: new Date(0), notAfter: new Date("9999-12-31T23:59:59Z") };

export interface Authority {
  certificate: string;
  /** A certificate and key for these DNS names, good for both ends of a connection. */
  issue(...names: string[]): Promise<{ cert: string; key: string }>;
}

/** A certificate authority whose key lives only in memory, so nothing more can be issued later. */
export async function createAuthority(name: string): Promise<Authority> {
  const newKeys = () => crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const common = { signingAlgorithm: algorithm, ...always };
  const keys = await newKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: `CN=${name}`,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  return {
    certificate: root.toString("pem"),
    async issue(...names) {
      const { publicKey, privateKey } = await newKeys();
      const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
      const leaf = await x509.X509CertificateGenerator.create({
        ...common,
        subject: `CN=${names[0]}`,
        issuer: root.subject,
        publicKey,
        signingKey: keys.privateKey,
        extensions: [
          new x509.SubjectAlternativeNameExtension(
            names.map((value) => ({ type: "dns" as const, value })),
          ),
          new x509.ExtendedKeyUsageExtension([serverAuth, clientAuth]),
        ],
      });
      const key = x509.PemConverter.encode(
        await crypto.subtle.exportKey("pkcs8", privateKey),
        "PRIVATE KEY",
      );
      return { cert: leaf.toString("pem"), key };
    },
  };
}
