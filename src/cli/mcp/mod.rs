//! `crashlens mcp`: the diagnosis as tools for an agent, over standard input and output.

mod answer;
mod classify_log;
mod crash_reports;
mod explain;

use std::{process::ExitCode, sync::Arc};

use anyhow::{Context, anyhow};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{Failure, block_on, kubeconfig::Connection};
use crate::{api::EvidenceLevel, query};

const INSTRUCTIONS: &str = "Says why Kubernetes workloads crash, stay Pending, aren't Ready or can't be \
    reached. Call explain first, before kubectl: it reads the statuses, Events and logs itself. Nothing \
    here changes the cluster. A reason of Unknown means that the evidence doesn't show the cause.";

#[derive(Clone, clap::Args)]
#[command(after_help = "Example:\n  claude mcp add crashlens -- crashlens mcp")]
pub struct Args {
    /// Send redacted lines of logs to the model. Without it, only the words that the allow-list passes
    #[arg(long)]
    quote_logs: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Args {
    /// An answer goes to a model's provider, which is a wider audience than a log's.
    fn evidence(&self) -> EvidenceLevel {
        match self.quote_logs {
            true => EvidenceLevel::Reports,
            false => EvidenceLevel::Everywhere,
        }
    }
}

/// A tool, as the type of its arguments. Doc comments on them and on its answer go to the model.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const ASKS_THE_CLUSTER: bool;
    type Answer: Serialize + JsonSchema;

    fn call(self, server: &Args) -> Result<Self::Answer, Failure>;
}

/// A tool without its types.
struct Entry {
    name: &'static str,
    describe: fn() -> rmcp::model::Tool,
    call: fn(Value, &Args) -> Result<Value, Failure>,
}

static TOOLS: [Entry; 3] = [
    Entry::of::<explain::Explain>(),
    Entry::of::<classify_log::ClassifyLog>(),
    Entry::of::<crash_reports::CrashReports>(),
];

pub fn run(mut args: Args) -> Result<ExitCode, Failure> {
    args.connection.has_no_prompt = true;
    block_on(async {
        match args.serve(rmcp::transport::stdio()).await {
            Ok(server) => server
                .waiting()
                .await
                .map(drop)
                .context("the server stopped"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("standard input is not an MCP client"),
        }
        .map_err(Failure::Input)
    })?;
    Ok(ExitCode::SUCCESS)
}

impl ServerHandler for Args {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("crashlens", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = TOOLS.iter().map(|tool| (tool.describe)());
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let names = TOOLS.each_ref().map(|tool| tool.name).join(", ");
            return Err(ErrorData::invalid_params(
                format!("no such tool; there are {names}"),
                None,
            ));
        };
        let (arguments, server) = (request.arguments.unwrap_or_default(), self.clone());
        // On a thread of its own, since a query's future is not `Send` and classifying takes a while.
        let outcome = tokio::task::spawn_blocking(move || (tool.call)(arguments.into(), &server));
        let outcome = outcome
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        // As a result, and not as a protocol error, the model gets to read it.
        Ok(CallToolResponse::Complete(match outcome {
            Ok(answer) => CallToolResult::structured(answer),
            Err(Failure::Input(error) | Failure::Cluster(error)) => {
                let text = format!("{error:#}").replace(" with -n", " with `namespace`");
                CallToolResult::error(vec![ContentBlock::text(answer::short(&text))])
            }
        }))
    }
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            describe: || {
                let hints = ToolAnnotations::new()
                    .read_only(true)
                    .open_world(T::ASKS_THE_CLUSTER);
                let settings = SchemaSettings::draft2020_12().with(|it| {
                    // Some clients don't follow references.
                    (it.inline_subschemas, it.meta_schema) = (true, None);
                });
                rmcp::model::Tool::new(T::NAME, T::DESCRIPTION, schema::<T>(settings.clone()))
                    .with_raw_output_schema(schema::<T::Answer>(settings.for_serialize()))
                    .with_annotations(hints)
            },
            call: |arguments, server| {
                let tool: T = serde_path_to_error::deserialize(arguments)
                    .map_err(|error| Failure::Input(anyhow!("bad arguments: {error}")))?;
                serde_json::to_value(tool.call(server)?)
                    .map_err(|error| Failure::Input(error.into()))
            },
        }
    }
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> Arc<Map<String, Value>> {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    Arc::new(std::mem::take(schema.ensure_object()))
}

/// Connects anew for each call, to follow the user's logins and changes of context. The namespace
/// that it returns is `None` for all.
async fn connect(
    server: &Args,
    namespace: Option<&str>,
) -> Result<(kube::Client, Option<String>), Failure> {
    let namespace = namespace.filter(|name| !name.is_empty());
    let named = namespace
        .filter(|name| *name != "*")
        .map(query::namespace)
        .transpose();
    let named = named.map_err(|why| Failure::Input(anyhow!("{why}; \"*\" stands for all")))?;
    let client = server.connection.connect().await?;
    let usual = namespace
        .is_none()
        .then(|| client.default_namespace().to_owned());
    Ok((client, named.or(usual)))
}
