export type {
  Action,
  ActionabilityError,
  Direction,
  LocatedTarget,
  NamedTarget,
  Point,
  ResolvedAction,
  Target,
} from "./action.ts";
export type {
  ContainerLayout,
  ContentBlock,
  ContentContainer,
  ContentOptions,
  ContentSpan,
  InlineMark,
  InlineText,
  ListOptions,
  PageContent,
} from "./content.ts";
export type {
  Candidate,
  Decider,
  Decision,
  DecisionContext,
  Proposal,
  Usage,
} from "./decider.ts";
export type { ActionResult, Driver, Surface } from "./driver.ts";
export type {
  Blocker,
  Guard,
  GuardScope,
  PageRequest,
  Refusal,
  RequestGuard,
  SecretStore,
  SentInput,
  Verdict,
  WatchedAssets,
} from "./guard.ts";
export type {
  Control,
  ControlTraits,
  Form,
  Image,
  LoadError,
  Observation,
  ObserveOptions,
  ObservePage,
  PageError,
  PageMetadata,
  RenderFormat,
  Rendering,
  ScreenPrompt,
} from "./observation.ts";
export type {
  ActingContext,
  CompiledGoal,
  Expectation,
  Operation,
  PerformedStep,
  Step,
  StepContext,
  StepInterpreter,
  Verification,
} from "./plan.ts";
export type { Reply, Tool, ToolMetadata } from "./tool.ts";
export type { ModelScores, TraceEntry } from "./trace.ts";
