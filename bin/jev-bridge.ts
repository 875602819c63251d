import { description, version } from "../package.json";
import * as library from "../plugins/index.ts";
import { main } from "../src/cli/index.ts";

void main(process.argv.slice(2), library, { version, description });
