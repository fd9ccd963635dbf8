// A .NET test project that needs no package.
import { join } from 'node:path';
import { STACKS } from './stack.ts';

const ROOT = join(STACKS, 'dotnet-sdk/lib/dotnet');
export const VARIABLES = {
  PATH: `${ROOT}:${process.env.PATH}`,
  DOTNET_ROOT: ROOT,
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_NOLOGO: '1',
};

/** Takes the place of xUnit, which only NuGet has. The SDK's own test platform runs it, and writes the output and the report. */
const ADAPTER = `using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Id = "executor://example";
  static IEnumerable<MethodInfo> Methods => typeof(SumTests).GetMethods(BindingFlags.Public | BindingFlags.Static);
  static TestCase CaseOf(MethodInfo method, string source) => new("SumTests." + method.Name, new Uri(Id), source);
  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger logger, ITestCaseDiscoverySink sink) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    var filter = context.GetTestCaseFilter(new[] { "FullyQualifiedName" }, _ => TestCaseProperties.FullyQualifiedName);
    foreach (var method in Methods) {
      var test = CaseOf(method, sources.First());
      if (filter?.MatchTestCase(test, _ => test.FullyQualifiedName) == false) continue;
      var result = new TestResult(test) { Outcome = method.Name == "Later" ? TestOutcome.Skipped : TestOutcome.Passed };
      try { method.Invoke(null, null); }
      catch (Exception error) { result.Outcome = TestOutcome.Failed; result.ErrorMessage = error.InnerException.Message; }
      handle.RecordResult(result);
    }
  }
}
`;

const PROJECT = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><IsTestProject>true</IsTestProject><AssemblyName>Sum.TestAdapter</AssemblyName><GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles><ImplicitUsings>enable</ImplicitUsings><NuGetAudit>false</NuGetAudit></PropertyGroup>
  <ItemGroup><Reference Include="$(MSBuildExtensionsPath)testhost.dll;$(MSBuildExtensionsPath)Microsoft.TestPlatform.C*.dll;$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.*.dll" /></ItemGroup>
</Project>
`;

export const tests = (body: string) => ({ 'Tests.cs': `public class SumTests { ${body} }` });

export const SOLUTION = {
  '.gitignore': 'bin\nobj\n',
  'nuget.config': '<configuration><packageSources><clear /></packageSources></configuration>',
  'Sum.csproj': PROJECT,
  'Adapter.cs': ADAPTER,
};
