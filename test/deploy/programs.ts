import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import which from "which";
import { programCache } from "../../deploy/local/programs.ts";

const folder = join(programCache, "kubernetes");
const packages = {
  helm: "kubernetes-helm",
  kubectl: "kubernetes-client",
  "kube-apiserver": "kubernetes-server",
  etcd: "etcd",
  grpcurl: "grpcurl",
  jq: "jq",
  prometheus: "prometheus",
  protoc: "libprotobuf",
};

export const programPath = [join(folder, "bin"), process.env.PATH].join(delimiter);

export function findProgram(name) {
  return which.sync(name, { path: programPath, nothrow: true });
}

/** Installs the programs into the cache, unless they are all there or on the PATH. */
export function setup() {
  const missing = Object.keys(packages).filter((name) => !findProgram(name));
  if (missing.length === 0) return;
  const micromamba = findProgram("micromamba");
  if (!micromamba) {
    throw new Error(
      `Put ${missing.join(", ")} on the PATH, or install micromamba, which then fetches them from conda-forge.`,
    );
  }
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const create = ["create", "--yes", "--quiet", "--prefix", folder];
  execFileSync(micromamba, [...create, ...channel, ...Object.values(packages)], {
    stdio: "inherit",
  });
}
